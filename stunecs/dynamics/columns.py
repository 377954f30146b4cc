"""The columns that dynamics derives from the components, and those that a step leaves behind."""

import numpy as np

from ..ecs.fields import Column

INVERSE = Column("inverse mass", 3)
"""1 / mass twice, then 1 / inertia. Zero wherever a force has no effect."""
GRAVITATIONAL_MASS = Column("gravitational mass")
"""The mass that gravity pulls on."""
WEIGHT = Column("weight", 2)
FREE = Column("free", 3, bool)
"""The axes along which velocity moves the row."""
MOVING = Column("moving", dtype=bool)
PINNED = Column("pinned", dtype=bool)
"""The row has a velocity that must not move it."""
GYRATION = Column("gyration")
"""The shape's moment of inertia per kilogram."""
CENTRE = Column("centre of mass", 2)
"""In the body's own frame."""
START_POSE = Column("start pose", 3)
START_VELOCITY = Column("start velocity", 3)
ACCELERATION = Column("acceleration", 3)
"""With the two above: where the last step began, and its mean acceleration."""
CHANGE = Column("change", 6)
"""For the solver: how far the forces' acceleration changed during a step of Verlet or RK4.

`respond` then replaces that with its changes of velocity and of pose.
"""
DRAG = Column("damping", 5)
"""The step's rate, pull and turning, which the solver reads too, and the angular rate."""

DEVIATION = Column("deviation", 9)
"""Twice the step's mean of how far a pose is off its free path, and the same for its velocity.

Then the bounces' part of the first, integrated twice over the step and divided by dt².
"""
HISTORY = Column("acceleration history", 7, np.float32)
"""What is known of how a body's acceleration changes.

The first four lanes are for `monitor.py`, and the others for `jumps.py`. It has single precision
because a large step is bound by memory.
"""
