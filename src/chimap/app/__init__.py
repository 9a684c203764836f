"""`chimap app`: a page on the user's own machine, as a shell over jobs, roles and the report's map."""
