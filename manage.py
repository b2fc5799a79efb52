#!/usr/bin/env python
from barbelic.__main__ import main

if __name__ == "__main__":
    main()
