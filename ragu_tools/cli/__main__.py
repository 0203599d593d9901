"""`python -m ragu_tools.cli` is `ragu`."""

import sys

from ragu_tools.cli import main

sys.exit(main())
