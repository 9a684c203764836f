"""What a method hands to the generic parts: its numbers, and declarations of what it shows and saves."""

from chimap.solutions.base import Solution, rare_points, sampled, saved
from chimap.solutions.display import Association, Factors, Inertias, PointSet, Scaling, Sites, ValueTable
from chimap.solutions.members import LEAST_PEOPLE, GroupMeans, Pairs
