# missForest 1.6 on the heart sample's complete rows, with every seventh value blanked along diagonals.
# conda-forge has the package as r-missforest.
columns <- c("age", "sbp", "weight", "height", "bmi", "waist", "sex", "smoking")
truth <- na.omit(read.csv("assets/samples/heart.csv", stringsAsFactors = TRUE, na.strings = "")[columns])
blank <- (row(truth) - 1 + 3 * (col(truth) - 1)) %% 7 == 0
holes <- truth
holes[blank] <- NA
errors <- sapply(1:5, function(seed) {
  set.seed(seed)
  filled <- missForest::missForest(holes)$ximp
  sapply(seq_along(columns), function(j) {
    a <- filled[blank[, j], j]
    b <- truth[blank[, j], j]
    if (is.factor(b)) mean(a != b) else sqrt(mean((a - b)^2))
  })
})
list(rows = nrow(truth), errors = as.list(setNames(rowMeans(errors), columns)))
