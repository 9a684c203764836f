"""What a method hands to the generic parts: its numbers, and declarations of what it shows and saves."""

from chimap.solutions.base import Solution, sampled, saved
from chimap.solutions.display import Association, Factors, Inertias, PointSet, Scaling, Sites, ValueTable
from chimap.solutions.dominance import non_answers, rare_points
from chimap.solutions.members import LEAST_PEOPLE, GroupMeans, Pairs
