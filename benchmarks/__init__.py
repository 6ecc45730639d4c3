"""Speed comparisons, and the peers that they and the tests compare against. Not part of the installed package."""
