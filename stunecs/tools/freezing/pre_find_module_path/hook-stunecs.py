"""PyInstaller runs this before it looks for the package that the file is named after."""

from stunecs.tools.freezing import point_to_package as pre_find_module_path

__all__ = ["pre_find_module_path"]
