# rpart's splits, surrogates and pruning, and maxstat's p-values, on a seeded cohort that is saved with them.
library(rpart)
library(maxstat)
set.seed(11)
n <- 500
age <- round(rnorm(n, 60, 10))
whole <- data.frame(
  age = age,
  duration = round(pmax(0, 0.4 * age - 14 + rnorm(n, 0, 4)), 1),
  hdl = round(90 - 0.6 * age + rnorm(n, 0, 8), 2),
  sbp = round(rnorm(n, 135, 15)),
  site = factor(letters[pmin(5, pmax(1, round(age / 10 - 3 + rnorm(n))))]),
  stage = factor(sample(c("I", "II", "III", "IV"), n, TRUE), ordered = TRUE)
)
whole$y <- with(whole, rbinom(n, 1, plogis(
  0.07 * (age - 66) + 0.04 * (sbp - 135) + 1.2 * (site %in% c("b", "d")) + 0.4 * (as.integer(stage) - 3))))
holes <- whole
for (column in 1:6) holes[runif(n) < 0.1, column] <- NA
weight <- round(runif(n, 1, 3), 2)
fold <- rep_len(1:10, n)

described <- function(d, weights = rep(1, n)) {
  control <- rpart.control(maxdepth = 3, minsplit = 20, minbucket = 7, cp = -1, xval = 0, maxcompete = 5)
  fit <- rpart(factor(y) ~ ., d, weights = weights, control = control)
  id <- as.integer(rownames(fit$frame))
  inner <- fit$frame[fit$frame$var != "<leaf>", ]
  role <- unlist(Map(function(a, b) rep(c("split", "competitor", "surrogate"), c(1, a, b)),
                     inner$ncompete, inner$nsurrogate))
  rows <- 1 + inner$ncompete + inner$nsurrogate
  list(
    leaf = id[fit$where],
    importance = as.list(fit$variable.importance / sum(weights)),
    splits = data.frame(
      node = rep(as.integer(rownames(inner)), rows), n = rep(inner$n, rows), role = role,
      column = rownames(fit$splits), adjusted = unname(fit$splits[, "adj"]),
      cutoff = unname(ifelse(abs(fit$splits[, "ncat"]) == 1, fit$splits[, "index"], NA)),
      score = unname(fit$splits[, "improve"] / ifelse(role == "surrogate", 1, rep(inner$wt, rows)))
    )
  )
}

# rpart sends a value equal to a cutoff right, not left. On a log scale no held-out value falls on one.
logged <- whole
logged[1:4] <- log(whole[1:4] + pi)
control <- rpart.control(maxdepth = 4, minsplit = 20, minbucket = 7, cp = 0, xval = fold)
pruning <- as.data.frame(rpart(y ~ ., logged, method = "anova", control = control)$cptable, row.names = FALSE)

# maxstat's own statistic has n - 1 where Pearson's has n, so its formulae are given Pearson's.
searched <- lapply(whole[1:120, c("age", "duration", "hdl", "sbp", "stage")], function(x) {
  y <- whole$y[1:120]
  sizes <- cumsum(table(x))
  sizes <- sizes[sizes >= 20 & sizes <= 100]
  z <- max(sapply(sizes, function(m) abs(cor(rank(x, ties.method = "max") <= m, y)))) * sqrt(120)
  whole_test <- maxstat.test(y ~ x, data.frame(y = y, x = as.numeric(x)), smethod = "Data", pmethod = "Lau94",
                             minprop = 20 / 120, maxprop = 100 / 120)
  list(lau92 = pLausen92(z, min(sizes) / 120, max(sizes) / 120), lau94 = pLausen94(z, 120, m = sizes),
       test = whole_test$p.value)
})

list(whole = whole, holes = holes, weight = weight, fold = fold, pruning = pruning, searched = searched,
     fits = list(whole = described(whole), holes = described(holes), weighted = described(holes, weight)))
