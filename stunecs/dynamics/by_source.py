"""Dicts of forces and of energies, in which a source that is not acting reads as zero."""

from ..ecs.vector import Vec2
from ..history.encoding import save_mapping_as


def joint_name(kind: type, entity: int) -> str:
    return f"{kind.__name__} {entity}"


def _is_joint(name: str) -> bool:
    kind, _, entity = name.rpartition(" ")
    return kind.endswith("Joint") and entity.isdigit()


class Forces(dict[str, Vec2]):
    """Newtons by source. `"contacts"` and `"joints"` read as sums, but are not among the keys."""

    def __missing__(self, name: str) -> Vec2:
        if name == "contacts":
            return self["normal"] + self["friction"]
        if name == "joints":
            return sum((force for source, force in self.items() if _is_joint(source)), Vec2())
        return Vec2()


class Joules(dict[str, float]):
    """Joules by source."""

    def __missing__(self, name: str) -> float:
        return 0.0


save_mapping_as("forces", Forces)
save_mapping_as("joules", Joules)
