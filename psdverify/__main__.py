"""``python -m psdverify``."""

from psdverify.cli import main

raise SystemExit(main())
