"""Every built-in processor, in running order."""

from typing import Any

from .dynamics.force_processor import ForceProcessor
from .dynamics.processors import ClearForces, ForceIntegrator, GravityProcessor
from .ecs.processor import Stage
from .forces.springs import DespawnLooseSprings
from .play.audio import AdvanceSounds
from .play.character.controller import SettleCharacters, SteerCharacters
from .play.graphics.camera import FollowCamera
from .play.graphics.particles import Emit
from .play.graphics.sprites import Animate
from .play.graphics.trails import UpdateTrails
from .play.graphics.viewports import MoveViewports
from .play.hierarchy import PropagatePoses
from .play.input.state import LatchInput
from .play.lab.frame import AttendLab, Trial
from .play.levels.flipbook import AnimateTiles
from .play.playback import Playback
from .play.recording import Recording
from .play.scenes import ChangeScenes
from .play.settings import KeepSettings
from .play.timing.events import DeliverEvents
from .play.timing.scripts import RunScripts
from .play.timing.timers import AdvanceClocks, EndLifetimes, FireTimers
from .play.timing.tweens import AdvanceTweens
from .play.ui.clickable import UpdateClickables
from .play.ui.hints import UpdateHints
from .play.ui.interaction import LayOutPanels, UpdateWidgets
from .play.wrapping import WrapPositions
from .rigid.account import CloseAccount, OpenAccount
from .rigid.engine import CallHandlers, ContactSolver
from .rigid.saving import ColdStart

SCHEDULE: list[Any] = [
    AdvanceClocks,
    LatchInput,
    UpdateWidgets,
    UpdateClickables,
    AttendLab,
    Stage.INPUT + 1,
    Stage.INPUT,
    (Stage.UPDATE, Playback),
    SteerCharacters,
    Stage.GRAVITY + 1,
    (Stage.GRAVITY, GravityProcessor),
    (Stage.FORCES, ForceProcessor),  # each of them, in the order added
    OpenAccount,
    (Stage.INTEGRATE, ForceIntegrator),
    ColdStart,
    (Stage.CONTACTS, ContactSolver),
    (Stage.CLEAR, ClearForces),
    CloseAccount,
    Stage.CLEAR - 1,
    SettleCharacters,  # by then even a solver added in this step has run
    WrapPositions,
    Stage.CLEAR - 2,
    CallHandlers,
    FireTimers,
    AdvanceTweens,
    Stage.LATE,
    DespawnLooseSprings,
    Stage.LATE - 1,
    DeliverEvents,  # after collision handlers and timers, which emit most
    PropagatePoses,  # once every handler has moved the parents
    Animate,
    AnimateTiles,
    FollowCamera,  # once everything is in its place
    MoveViewports,
    UpdateTrails,
    Emit,
    EndLifetimes,
    AdvanceSounds,
    RunScripts,  # once what they wait for has ended
    Stage.LATE - 2,
    ChangeScenes,
    UpdateHints,
    LayOutPanels,  # those of a new scene too
    KeepSettings,
    Trial,
    (Stage.LATE - 1000, Recording),  # it sees the finished step
    Stage.RENDER,
]
"""A number marks where a game's processors of that priority run. A class beside it is one of them.

Any other class runs just before the next number, whichever feature a game happened to use first.
"""


def _assign_priorities() -> None:
    """esper sorts by priority, so a class without a number gets one between two whole numbers."""
    priority = 0.0
    for entry in reversed(SCHEDULE):
        if isinstance(entry, int):
            priority = entry
        elif isinstance(entry, tuple):
            priority = entry[1].priority = entry[0]
        else:
            priority = entry.priority = priority + 1 / len(SCHEDULE)


_assign_priorities()
