"""The player's changes to an action's controls. A `player` of 0 stands for all."""

from .bindings import binding_key, rival_of
from .controls import PAD_CONTROLS, TWINS
from .state import Input


def bound_controls(controls: Input, action: str, player: int) -> tuple[str, ...]:
    actions = controls._actions
    return actions.get(binding_key(action, player or None)) or actions.get(action, ())


def all_bindings(controls: Input) -> object:
    """Something that compares equal until a binding has changed."""
    return controls._fingerprint_of_bindings()


def rival_binding(controls: Input, action: str, player: int) -> tuple[str, str] | None:
    """A control that the action shares with another, and the other's name."""
    key = binding_key(action, player or None)
    return rival_of(key, controls._actions, controls._usual_actions, controls._axes)


def rebind(controls: Input, action: str, player: int, control: str) -> None:
    """Make `control` the action's first on its device, in place of the one that was."""
    key, bound = binding_key(action, player or None), bound_controls(controls, action, player)
    if (
        action not in controls._usual_actions
    ):  # as when it came from a save or the player's settings
        controls._usual_actions.setdefault(key, bound)
    on_pad = control in PAD_CONTROLS
    alike = [one for one in bound if (one in PAD_CONTROLS) == on_pad]
    others = [one for one in bound if one not in alike]
    rest = [one for one in alike if one not in (control, TWINS.get(control))]
    alike = [control, *(rest[1:] if rest == alike else rest)]
    controls._actions[key] = (*others, *alike) if on_pad else (*alike, *others)
