#!/usr/bin/env python3
from guardian.__main__ import main

if __name__ == "__main__":
    main()
