"""Every built-in processor, in running order.

A game's own priorities are whole numbers, such as a `Stage`. The hidden processors lie between
those, so that no order depends on which feature a game happened to use first.
"""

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
from .play.levels.flipbook import AnimateTiles
from .play.recording import Recording
from .play.scenes import ChangeScenes
from .play.settings import KeepSettings
from .play.timing.events import DeliverEvents
from .play.timing.scripts import RunScripts
from .play.timing.timers import AdvanceClocks, EndLifetimes, FireTimers
from .play.timing.tweens import AdvanceTweens
from .play.ui.clickable import UpdateClickables
from .play.ui.interaction import LayOutPanels, UpdateWidgets
from .play.ui.menus import UpdateMenus
from .play.wrapping import WrapPositions
from .rigid.account import CloseAccount, OpenAccount
from .rigid.engine import CallHandlers, ContactSolver
from .rigid.saving import ColdStart

SCHEDULE: dict[Any, float] = {
    AdvanceClocks: Stage.INPUT + 2.1,
    LatchInput: Stage.INPUT + 1.2,
    UpdateWidgets: Stage.INPUT + 1.15,  # before the menus, so that it can take their keys
    UpdateMenus: Stage.INPUT + 1.1,
    UpdateClickables: Stage.INPUT + 1.05,
    # A game's Stage.INPUT, and then its Stage.UPDATE.
    SteerCharacters: Stage.GRAVITY + 1.1,
    GravityProcessor: Stage.GRAVITY,
    ForceProcessor: Stage.FORCES,  # each of them, in the order added
    OpenAccount: Stage.INTEGRATE + 0.1,
    ForceIntegrator: Stage.INTEGRATE,
    ColdStart: Stage.CONTACTS + 1.1,
    ContactSolver: Stage.CONTACTS,
    ClearForces: Stage.CLEAR,
    CloseAccount: Stage.CLEAR - 0.1,
    SettleCharacters: Stage.CLEAR - 1.1,  # by then even a solver added in this step has run
    WrapPositions: Stage.CLEAR - 1.2,
    CallHandlers: Stage.LATE + 0.3,
    FireTimers: Stage.LATE + 0.2,
    AdvanceTweens: Stage.LATE + 0.1,
    # A game's Stage.LATE.
    DespawnLooseSprings: Stage.LATE - 0.1,
    DeliverEvents: Stage.LATE - 1.1,  # after collision handlers and timers, which emit most
    PropagatePoses: Stage.LATE - 1.2,  # once every handler has moved the parents
    Animate: Stage.LATE - 1.3,
    AnimateTiles: Stage.LATE - 1.4,
    FollowCamera: Stage.LATE - 2.1,  # once everything is in its place
    MoveViewports: Stage.LATE - 2.2,
    UpdateTrails: Stage.LATE - 3.1,
    Emit: Stage.LATE - 3.2,
    EndLifetimes: Stage.LATE - 10.1,
    AdvanceSounds: Stage.LATE - 10.2,
    RunScripts: Stage.LATE - 10.3,  # once what they wait for has ended
    ChangeScenes: Stage.LATE - 999.9,
    LayOutPanels: Stage.LATE - 999.92,  # those of a new scene too
    KeepSettings: Stage.LATE - 999.94,
    Recording: Stage.LATE - 1000,  # it sees the finished step
    # Stage.RENDER, once for each frame.
}

for _kind, _priority in SCHEDULE.items():
    _kind.priority = _priority
