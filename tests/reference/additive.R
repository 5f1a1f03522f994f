# Logistic, Cox and Fine–Gray regression of a seeded, invented cohort with tied times. Needs survival and cmprsk.
library(survival)
set.seed(5)
n <- 250
d <- data.frame(age = round(rnorm(n, 62, 10)), hba1c = round(rnorm(n, 7.6, 1.4), 1),
                site = sample(c("a", "b", "c"), n, TRUE))
ends <- with(d, cbind(runif(n, 1, 12), rexp(n, exp(-7 + 0.03 * age + 0.35 * hba1c + 0.6 * (site == "b"))),
                      rexp(n, exp(-6 + 0.05 * age))))
d$time <- ceiling(4 * apply(ends, 1, min)) / 4
d$status <- apply(ends, 1, which.min) - 1
d$weight <- round(runif(n, 0.5, 3), 2)
new <- head(d, 6)

logistic <- predict(glm(status == 1 ~ age + hba1c + site, binomial, d), new, se.fit = TRUE)
cox <- coxph(Surv(time, status == 1) ~ age + hba1c + site, d, ties = "breslow")
curve <- summary(survfit(cox, new, conf.type = "log-log", ctype = 1), times = 5)
weighted <- coxph(Surv(time, status == 1) ~ age + hba1c + site, d, weights = weight, ties = "breslow", robust = TRUE)
x <- model.matrix(~ age + hba1c + site, d)[, -1]
incidence <- predict(cmprsk::crr(d$time, d$status, x, gtol = 1e-10, maxiter = 50), head(x, 6))
list(
  data = d,
  logistic = unname(plogis(logistic$fit + outer(logistic$se.fit, qnorm(c(0.5, 0.025, 0.975))))),
  cox = unname(1 - cbind(c(curve$surv), c(curve$upper), c(curve$lower))),
  weighted = c(coef(weighted)[["hba1c"]], sqrt(vcov(weighted)[2, 2])),
  fine_gray = incidence[max(which(incidence[, 1] <= 5)), -1]
)
