// The HMM with flat priors, on the distinct vowel tiers in order of decreasing length.
// Words are too short for the forward probabilities to underflow.
data {
  int K, V, N, L;
  array[L] int active_counts;  // number of tiers that include each position
  array[L, N] int vowels;
  vector[N] counts;
}
parameters {
  simplex[K] initial;
  array[K] simplex[K] transitions;
  array[K] simplex[V] emissions;
}
model {
  matrix[K, K] transition_matrix;
  matrix[V, K] emission_matrix;
  for (k in 1:K) {
    transition_matrix[k] = transitions[k]';
    emission_matrix[:, k] = emissions[k];
  }
  matrix[N, K] forward = diag_post_multiply(emission_matrix, initial)[vowels[1]];
  for (t in 2:L) {
    int n = active_counts[t];
    forward[1:n] = (forward[1:n] * transition_matrix) .* emission_matrix[vowels[t, 1:n]];
  }
  target += dot_product(counts, log(forward * rep_vector(1, K)));
}
