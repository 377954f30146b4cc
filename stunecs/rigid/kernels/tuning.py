"""The solver's constants, each with its unit and its reason.

Lengths are in sizes, so that no scene needs tuning. A piece's size is the radius of the largest
circle inside it, or a tenth of its reach if that is more. Work is counted in sweeps of one row.
"""

import math

# Tolerances
ROUNDING = 1e-9  # of a force or a size: a smaller difference is no difference
LEVEL = 1e-6  # of a size or a step: what counts as equal in a level's coordinates, or in time
TOUCHING = 1e-4  # sizes: two pieces this close touch
SLOP = 0.005  # sizes of overlap that are left alone, so that contacts last
MARGIN = 0.05  # sizes: a narrower gap is a speculative contact, and does not end a touch
DEEP = 0.25  # sizes of overlap from which a body is inside another, and not resting on it
SMALLEST_SIZE = 0.1  # of a body's reach or joints, since a sliver does not make it small

# Broad phase
PADDING = 0.2  # sizes around a box, so that most pieces stay in theirs for many steps
STATIC_PADDING = 0.1  # of that for a static piece, which seldom moves
LOOK_AHEAD = 3.0  # further steps of travel that a box holds, up to a size, for the same reason
MOVES_IN_PLACE = 5  # refits of a leaf; each is quick, but makes the tree a little worse
FEW_PIECES = 100  # up to here, trying each piece is quicker than walking the tree
SORTING_COST = 8  # steps with every pair out of place that sorting them costs

# Surfaces
FLUSH = 0.01  # sizes: a lower step is a seam, since a resting body sinks that far
GENTLE_BEND = 0.96  # the cosine of 16 degrees, the sharpest bend of a sampled curve
UNEVEN_CHORDS = 8.0  # times the length of its neighbour, from which an edge is meant to be straight
CAST_ITERATIONS = 64  # of a search for a time of impact, which only a grazing one needs
PROBE_FLUSH = 1e-3  # of the offset at which a cast looks for a neighbour, well above rounding

# Substeps
TURN = 0.05  # radians that a constraint may turn, or a spring swing, in a substep
SLIP = 0.5  # sizes that a contact may slide or close in a substep
QUIVER = 0.5  # radians a substep of the vibration of a body under tension; 2 is unstable
SAG = 0.04  # sizes by which a soft contact may yield under its load
STRETCH = 0.001  # of its span by which a soft joint may
FEWEST_SUBSTEPS = 4  # soft ones in a step, below which a sweep apiece does not hold a pile
MOST_SUBSTEPS = 256  # in a step
BUDGET = 150_000  # an island's work in a step, about half a millisecond, at which accuracy gives
USUAL_BUDGETS = 3  # the work that an island tends to as it wants more and more
MOST_BUDGETS = 30  # that an island may spend on a step to stay stable
SETUP_WORK = 12  # for each row, to measure it and put it in a batch
EXACT_PREFERENCE = 2.0  # how much more an exact solve may cost than a soft one

# Constraints
RIGID_PHASE = 250.0  # radians a step at which a whole island would vibrate on one exact constraint
JAM = 100.0  # sizes a step² of a whole island's acceleration; a contact's force beyond it is a jam
BREAKING_STRAIN = 0.01  # of its span that a joint stretches before it breaks
CREEP_SECONDS = 0.3  # that this takes, so that a load which is let go does not overshoot
CONTACT_PHASE = 2 * math.pi / 8  # radians a substep for a soft contact; twice that on the immovable
JOINT_PHASE = 2 * math.pi / 6  # above the square root of 2, a long chain would gain energy
CONTACT_DAMPING = 10.0  # times critical, so that overlap throws nothing
JOINT_DAMPING = 2.0  # times critical; more would slow a joint's closing
SHUTTING_STEPS = 8  # short ones to a step, beyond which a soft joint is pulled shut no faster
CONVERGED = 1e-8  # sizes a substep by which an exact constraint may be missed
MOST_ITERATIONS = 16  # of an exact solve, or of the sweeps that open a crowd
LEAST_SEPARATION = 1 / 128  # of its usual pace, at which a crowd with no room seems still
SEPARATION_GROWTH = 1.1  # of that pace in a substep that goes on the same way; a reversal halves it
PENALTY = 1e6  # times the island's mass: how hard a direct solve holds a row in one iteration
STICKING = 0.999  # of the most that friction or a motor can give; at 1 it slips
MOUSE_GRIP = 0.05  # of a mouse joint's damping, against spinning for ever
LONE_BODIES = 16  # that share a substep; all take it again alone if one needs more
COLOURING_BLOCK = 1024  # constraints whose bodies fit the cache together

# Wide lanes, of 32 bits
WIDE_CONSTRAINTS = 64  # in an island, below which too many of eight lanes stay empty
WIDE_SPEED = 64.0  # sizes a step, at which a step's rounding is still under 1e-5 of a size
WIDE_MASSES = 1e9  # kg, and its reciprocal: with the next, no product can overflow
WIDE_LENGTHS = 1e4  # m, and its reciprocal

# Impacts
SHORTEST_HOP = 1 / 8  # steps of flight, below which a rebound is a resting contact
SHORTEST_SOFT_HOP = 4.0  # the same among soft constraints, which jitter
ALIKE_SPEEDS = 10.0  # the widest ratio of closing speeds in one impact
IMPACT_CONSTRAINTS = 64  # the nearest that take part in an impact; the rest follow in the substep
RATTLE = 8  # impacts of a pair that does not part, which are then one lasting contact
IMPACTS_PER_BODY = 4096  # in a step: Galperin's blocks take 3,141

# Forces
SMOOTH_GROWTH = 8.0  # times the last changes of force; more is the game's switching
STIFF_DAMPING = 0.5  # rate times dt, from which integrators damp the final velocity
MOST_REPAID = 0.05  # of a bounce's energy, so that a correction cannot be seen

# Characters
SKIN = 0.01  # of a character's breadth: the length that its tolerances scale with
SHEER = 1e-3  # a normal that rises by less belongs to a wall or a ceiling
SAME_FACE = 0.9999  # the cosine from which a touch is on a face, and not on its corner
LIFT_OFF = 0.02  # of what gravity adds in a step: any faster away from the ground is a throw
REBOUND = 2.0  # the same on landing, which a soft contact may have thrown back a little

# Sleep
STILL_SPEED = 1e-5  # sizes a second, which only a body in balance keeps to for long
CALM_SPEED = 0.04  # the same among soft constraints, which jitter, if the island is slowing
CALM_SECONDS = 0.5  # for which a body must be that slow
SLOWING = 0.9  # of its earlier speed, since a slow glide on ice must go on
SETTLED_FORCE = 1e-3  # of the force: the drag that stopping a body takes away
