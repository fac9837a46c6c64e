"""From a policy's scores to programs: beams, samples, and the confidence in an answer."""
