"""The solver's constants, each with its unit and its reason.

Lengths are in sizes, so that no scene needs tuning. A piece's size is the radius of the largest
circle inside it, or a tenth of its reach if that is more.
"""

import math

# Broad phase
PADDING = 0.2  # sizes around a box, so that most pieces stay in theirs for many steps
STATIC_PADDING = 0.1  # of that for a static piece, which seldom moves
LOOK_AHEAD = 3.0  # further steps of travel that a box holds, up to a size, for the same reason
MOVES_IN_PLACE = 5  # refits of a leaf; each is quick, but makes the tree a little worse
FEW_PIECES = 100  # up to here, trying each piece is quicker than walking the tree
FEW_PAIRS = 256  # up to here, the pairs fit the cache in any order
SORTING_COST = 8  # steps with every pair out of place that sorting them costs

# Narrow phase
TOUCHING = 1e-4  # sizes: two pieces this close touch
FACE_BIAS = 5e-3  # sizes by which b's face must be better, or the reference face would flicker
SPECULATIVE_MARGIN = 0.05  # sizes: other contacts may close this much in a step
GRAZING = 0.1  # sizes a step sideways, from which a speculative plane lies across the way
EMBEDDED = 0.05  # sizes of overlap from which a contact lasts, however elastic
SUDDEN = 2.0  # sizes a step from which even an inelastic hit is an impact
CROWD = 100  # bodies in an island, among which a near miss matters to nobody
CROWD_STEPS = 8  # that a body stays one of a crowd, since in an avalanche contacts flicker
WEAK_BOUNCE = 0.4  # the restitution up to which a bounce keeps a sixth of its energy or less
CROWD_MARGIN = 0.2  # sizes that two of a crowd may close by in a step, beyond their own paths
SAME_NORMAL = 0.9  # the cosine up to which a contact keeps its warm start
STILL_TOUCHING = 0.02  # sizes apart at which a contact ends, so that jitter makes no events
PLATFORM_DEPTH = 0.2  # sizes into a one-way platform from which a body is passing through
WIRE_SKIN = 0.1  # sizes around a dynamic segment, which has no inside to be pushed out of
SMALLEST_SIZE = 0.1  # of a body's reach or joints, since a sliver does not make it small
PREDICTED_SEPARATION = 0.01  # sizes: a wider contact bears no load to predict
SAME_POINT = 0.1  # sizes between two points that are the same corner
WIDEST_TURN = 0.25  # radians, past which another corner may be the one that touches
SLOW_ROCKING = 0.1  # squared radians of phase a step, past which prediction cannot keep up

# Ghost collisions
PARALLEL = 1 - 1e-14  # the cosine from which two directions are the same but for rounding
NEARLY_PARALLEL = 0.99  # the same for a face that has tilted as it sank in
GENTLE_BEND = 0.9  # the cosine down to which two faces are one bent surface
FLUSH = 0.01  # sizes: a lower step is a seam, since a resting body sinks that far
LEVEL = 1e-6  # sizes, or a share: what counts as equal in a level's coordinates
SUNK = 0.25  # sizes below a plane at which a body has left it
PROBE_OFFSET = 1e-4  # sizes from a hit at which a cast looks for a neighbour
PROBE_FLUSH = 1e-3  # of that offset, well above rounding
CAST_ITERATIONS = 64  # of Newton's method, which only a grazing cast needs

# Substeps
CONTACT_PHASE = 2 * math.pi / 8  # radians a substep, so more substeps make a spring stiffer
STATIC_PHASE = 2 * CONTACT_PHASE  # against the immovable, which cannot be pushed into ringing
JOINT_PHASE = 2 * math.pi / 6  # above the square root of 2, a long chain would gain energy
CONTACT_DAMPING = 10.0  # times critical, so that overlap throws nothing
JOINT_DAMPING = 2.0  # times critical; more would slow a joint's closing
MOST_SUBSTEPS = 64  # a step, which bounds an island's cost
WORK_LIMIT = 24_000  # points times substeps, past which stiffness gives way to speed
JOINT_WORK = 6  # contact points that a joint costs
NET_SUBSTEPS = 7  # at least for a large net, which shows its stretch more than a pile
SLIP = 0.1  # sizes a step between two bodies, beside which their sag cannot be seen
FLOWING = 0.25  # of a crowd's points that slip, from which it is an avalanche and no stack
FLOW_SUBSTEPS = 8  # at most for that, which keeps its overlaps below its slip
SHOCK_SUBSTEPS = 48  # to pass a shock through a stack within one step
SAG = 0.04  # sizes under the island's weight: too little to see
STRETCH = 0.0005  # of a joint's span, so that a chain of 100 stretches by 5% of a link
TAUT = 0.25  # of its weight in the mean joint, from which a linkage is taut
HANGING = 0.3  # contact points for each joint, below which most of a linkage hangs from the rest
SLACK_STRETCH = 0.005  # of a span, in a linkage that is not taut, where stretches do not add up
SWING_WORK = 50  # joints times substeps that the swings of such a linkage may ask for
SWING_ANGLE = 0.01  # radians a substep, at which a swing keeps its energy
BEND_ANGLE = 0.002  # radians a substep, so that a track's bends come one by one
STEEPEST_BEND = 0.3  # radians; a steeper one is a wall and no track
SWIFT = 0.1  # sizes a step, from which a body may meet several bends in a substep
SPRING_PHASE = 0.25  # radians a substep, at which a spring keeps its period within 0.3%
PRELOADED_PHASE = 0.07  # a limit gives (this / JOINT_PHASE)² of a spring's stretch against it
OUTWEIGHS = 3.0  # the mass ratio from which a light body only passes a shock on
SHOCK_FORCE = 1.5  # times the island's weight; the springs bear less without a rebound

# Contacts and joints
COLOURING_BLOCK = 1024  # contacts whose bodies fit the cache together
PREFETCH = 4  # batches ahead, which covers the memory's latency
CACHED_BATCHES = 500  # up to here, prefetching costs more than it saves
STEADY_FORCE = 1.25  # times the step's mean force; more is a shock, and no warm start
DEEPEST = 0.5  # of a core into a static wall, so that no weight presses it through
MOUSE_GRIP = 0.05  # of a mouse joint's damping, against spinning for ever
SMALL_ANGLE = 0.25  # radians, up to which a short series gives a turn to rounding
ENERGY_LEEWAY = 0.05  # of the energy, since a loaded joint stores and returns a little

# Position correction
EXPLAINED = 2.0  # times the present load's sag; more overlap was not pressed in
SLOP = 0.005  # sizes of overlap that are left alone, so that contacts last
SHARE_PER_STEP = 0.5  # of the overlap; all at once would overshoot in a crowd
PUSH_PER_STEP = 0.4  # sizes, so that no body is pushed through a neighbour
DEEP = 0.1  # sizes of overlap that mark a crowd, which needs more iterations
WORST_OVERLAP = 2.0  # sizes; a deeper overlap pushes no harder
COMPLIANCE = 1.0  # over the count of iterations, which lets them converge
WALL_COMPLIANCE = 0.25  # of that, so that a crowd yields before its walls do
STALL_STEPS = 60  # without progress, after which a jammed crowd is left to rest
PROGRESS = 0.01  # of the overlap in that many steps; less is creep
NEW_OVERLAP = 1.5  # times the last, which means that something has been added
UNCHANGED = 5e-4  # of a stalled overlap, above the jitter of rest
POINTS_PER_JOINT = 100  # up to which an island is corrected as a linkage, and not as a pile
POSITION_ITERATIONS = 2  # a step, enough for a few overlaps
CROWD_ITERATIONS = 16  # a step, since a crowd opens by one body in each
CROWD_WORK = 400_000  # points times iterations, which bounds the cost

# Forces
ROUNDING = 1e-9  # of a force or a size: a smaller difference is no difference
FADING = 0.5  # of the remembered change in force a step, so a jump is soon forgotten
SMOOTH_GROWTH = 8.0  # times the last changes of force; more is the game's switching
STIFF_DAMPING = 0.5  # rate times dt, from which integrators damp the final velocity
MOST_REPAID = 0.05  # of a bounce's energy, so that a correction cannot be seen
SHOCK_ENERGY = 4.0  # times what the forces alone would give; more is no reaction to them
PROJECTION_ITERATIONS = 8  # enough, since the correction is small
PROJECTION_WORK = 1000  # points and joints times iterations, which bounds the cost
STICKING = 0.999  # of the most that friction or a motor can give; at 1 it slips

# Impacts
SLACK = 0.1  # sizes of overlap that an inelastic hit may leave to the next step's solver
DYNAMIC_SLACK = 0.4  # the same between dynamic bodies, where each impact sets off more
OVERSHOOT = 0.02  # sizes of overlap that one advance may cause, so that a turning pair meets
SLOWEST_BOUNCE = 2e-4  # sizes a step; a slower rebound would not part the pieces
TOI_ITERATIONS = 48  # of one search; it is then queued to go on from there
TOI_BUDGET = 40_000  # iterations a step, which bounds its cost
TOI_BUDGET_PER_MOVER = 48  # further iterations, so that a large gas is not cut short
IMPACTS_PER_BODY = 1024  # a step, since a squeezed body could be hit without end
ELASTIC_IMPACTS_PER_BODY = 4096  # more, since those do end: Galperin's blocks take 3,141
JOINTED_IMPACTS = 4  # inelastic ones of a pair in a step; more means that joints forbid its parting
FEW_IMPACTS = 8  # once the budget is spent, so that one jam does not stop the bodies elsewhere
RATTLE = 4  # slow impacts in a step that mark a heap, for the solver to take over
STEADY_TURN = 0.25  # sizes a step that a vertex may swing before the solver's plane misleads
AT_ONCE = 1e-6  # steps between hits that count as simultaneous, above rounding
ALIKE_SPEEDS = 10.0  # the widest ratio of closing speeds in one impact
IMPACT_ITERATIONS = 32  # enough for a short chain of joints
CONVERGED = 1e-9  # of the impulse, so that a symmetric impact stays symmetric
MOST_JOINTED_FACTOR = 2.5  # times the stopping impulse; 2 is elastic

# Characters
SKIN = 0.01  # of a character's breadth: the length that its tolerances scale with
SHEER = 1e-3  # a normal that rises by less belongs to a wall or a ceiling
SAME_FACE = 0.9999  # the cosine from which a touch is on a face, and not on its corner
LIFT_OFF = 0.02  # of what gravity adds in a step: any faster away from the ground is a throw
REBOUND = 2.0  # the same on landing, which the solver's spring may have thrown back a little

# Sleep
CALM_SPEED = 0.04  # sizes a second: too slow to see
STILL_SPEED = 1e-4  # sizes a second: asleep even if it is not slowing
CALM_SECONDS = 0.5  # longer than the pause at the top of a swing
SLOWING = 0.9  # of its earlier speed, since a slow glide on ice must go on
SETTLED_FORCE = 1e-3  # of the force: the drag that stopping a body takes away
PILE = 20  # bodies, from which one of them must not keep the rest awake
MOSTLY_CALM = 0.9  # of a pile's bodies, before the others are damped
OUTLIER = 4.0  # times the pile's mean speed, which marks the body to damp
JITTER = 0.002  # sizes a second: the mean speed of a pile at rest
ROCKING_SECONDS = 1.0  # on one spot, which tells rocking from rolling away
ROCKING_DAMPING = 3.0  # a second, which ends it within a few swings
ROCKING_BRAKE = 0.05  # of gravity, so that it does not creep down a gentle slope
