"""Optional additions to the policy: four architectures from the 2016 literature, and the reranker."""
