"""The platforms whose gradebooks we read and write."""

from perceptutor.platforms.blackboard import BLACKBOARD
from perceptutor.platforms.brightspace import BRIGHTSPACE
from perceptutor.platforms.canvas import CANVAS
from perceptutor.platforms.moodle import MOODLE

PLATFORMS = {one.name.lower(): one for one in (CANVAS, BLACKBOARD, BRIGHTSPACE, MOODLE)}
