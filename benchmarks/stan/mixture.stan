// The mixture, on the distinct vectors of vowel counts. Priors are flat.
data {
  int K, V, N;
  matrix[N, V] vectors;
  vector[N] counts;
}
parameters {
  simplex[K] weights;
  array[K] simplex[V] emissions;
}
model {
  vector[N] total = rep_vector(0, N);
  for (k in 1:K) total += exp(log(weights[k]) + vectors * log(emissions[k]));
  target += dot_product(counts, log(total));
}
