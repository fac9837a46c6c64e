"""Questions about databases. A policy sketches a query a small choice at a time, and a program is built from that."""
