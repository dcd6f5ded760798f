from genedial.cli import main

raise SystemExit(main())
