"""The grammar, its moves, the graph of states that they connect, and the search of that graph."""
