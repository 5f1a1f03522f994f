# Logistic regression and ROC analysis of a seeded, invented cohort. Needs MASS, pROC, sandwich and logistf.
set.seed(3)
n <- 200
d <- data.frame(
  age = round(rnorm(n, 62, 10)), hba1c = round(rnorm(n, 7.6, 1.4), 1), bmi = round(rnorm(n, 29, 5), 1),
  sbp = round(rnorm(n, 135, 18)), sex = factor(sample(c("f", "m"), n, TRUE)),
  smoking = factor(sample(c("current", "former", "never"), n, TRUE))
)
d$y <- rbinom(n, 1, with(d, plogis(-9 + 0.04 * age + 0.55 * hba1c + 0.04 * bmi + 0.9 * (smoking == "current"))))
weight <- round(runif(n, 0.5, 3), 2)
rare <- as.integer(d$y == 1 & d$age > 72)

tight <- glm.control(epsilon = 1e-13, maxit = 100)
stepwise <- function(rows, ...) {
  full <- do.call(glm, list(y ~ ., "binomial", rows, control = tight))
  MASS::stepAIC(full, direction = "both", trace = 0, ...)
}
labels <- function(fit) I(attr(terms(fit), "term.labels"))
described <- function(fit, covariance = vcov(fit)) {
  list(coefficients = unname(coef(fit)), errors = unname(sqrt(diag(covariance))))
}
fit <- stepwise(d)
link <- predict(fit, se.fit = TRUE)
weighted <- glm(y ~ ., "quasibinomial", d, weights = weight, control = tight)
curve <- function(score) pROC::roc(d$y, score, direction = "<", levels = 0:1)
paired <- pROC::roc.test(curve(d$hba1c), curve(d$age), method = "delong", paired = TRUE)
guess <- -9 + 0.9 * d$hba1c
firth <- logistf::logistf(y ~ hba1c + rare, cbind(d, rare), pl = FALSE,
                          control = logistf::logistf.control(xconv = 1e-9, gconv = 1e-9, maxit = 200))

list(
  data = d, weight = weight, rare = rare,
  stepwise = c(described(fit), list(
    selected = labels(fit), aic = fit$anova$AIC,
    low = unname(plogis(link$fit - qnorm(0.975) * link$se.fit))
  )),
  forced = labels(stepwise(d, scope = list(lower = ~bmi))),
  leave_one_out = unname(sapply(seq_len(n), function(i) predict(stepwise(d[-i, ]), d[i, ], type = "response"))),
  weighted = described(weighted, sandwich::sandwich(weighted)),
  firth = unname(coef(firth)),
  auc = as.numeric(pROC::ci.auc(curve(d$hba1c), method = "delong")),
  paired = list(p = paired$p.value, interval = as.numeric(paired$conf.int)),
  calibration = list(
    risk = plogis(guess),
    intercept = described(glm(d$y ~ 1, "binomial", offset = guess, control = tight)),
    slope = described(glm(d$y ~ guess, "binomial", control = tight))
  )
)
