import sys

from deeplo.cli.main import main

sys.exit(main())
