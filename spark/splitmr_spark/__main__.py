"""What the splitmr-spark script starts. Its first argument is the path of the splitmr program."""

import os
import sys

sys.path[0] = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))

from splitmr_spark.main import main  # noqa: E402

sys.exit(main(sys.argv[1], sys.argv[2:]))
