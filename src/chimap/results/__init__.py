"""What every result offers. Each member is a short delegation to a generic part below."""

from chimap.results.base import Result, by_dimension
from chimap.results.findings import Finding, FindingOptions, TestResult
from chimap.results.registry import Method, load, method, registered
