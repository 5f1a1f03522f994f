from diabcore.cli import main

raise SystemExit(main())
