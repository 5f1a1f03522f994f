library(survival)
set.seed(11)
n <- 300
d <- data.frame(x = as.vector(scale(runif(n))), group = sample(c("a", "b", "c"), n, TRUE, c(0.6, 0.25, 0.15)))
times <- cbind(rexp(n, 0.1 * exp(0.6 * d$x + 0.7 * (d$group == "b"))), rexp(n, 0.08 * exp(0.4 * d$x)), rexp(n, 0.04))
d$status <- apply(times, 1, which.min) - 1
d$time <- ceiling(apply(times, 1, min) * 2) / 2  # half-yearly visits: many ties, also at the horizon
horizon <- 5

incidence <- function(status) {
  fit <- survfit(Surv(d$time, factor(status)) ~ 1, conf.type = "log-log")
  at <- summary(fit, times = c(1, 3, 5, 7.2))
  event <- fit$states == "1"
  data.frame(time = at$time, value = at$pstate[, event], low = at$lower[, event], high = at$upper[, event])
}

# An event or the horizon comes just before a censoring at the same time.
left <- d$status == 0 & d$time < horizon
exit <- pmin(d$time, horizon) - 0.01 * !left
design <- cbind(d$x, d$group == "b", d$group == "c")
penalised <- coxph(Surv(exit, left) ~ ridge(design, theta = 1, scale = FALSE), eps = 1e-11, toler.chol = 1e-13)
terms <- data.frame(exit, left, score = drop(design %*% coef(penalised)))
fixed <- coxph(Surv(exit, left) ~ score, terms, init = 1, iter.max = 0)
curves <- survfit(fixed, terms, stype = 1, se.fit = FALSE)
observed <- rbind(1, curves$surv)[cbind(findInterval(exit + 0.001, curves$time) + 1, seq_len(n))]

with_event <- d$status == 1
list(
  data = d, competing = incidence(d$status), single = incidence(as.integer(with_event)),
  weight = ifelse(left, 0, 1 / observed),
  follow_up = unname(quantile(survfit(Surv(d$time - 0.01 * (d$status > 0), d$status == 0) ~ 1), 0.5)$quantile),
  p = list(
    mean = t.test(exp(d$x) ~ with_event)$p.value, geometric = t.test(d$x ~ with_event)$p.value,
    median = wilcox.test(d$x ~ with_event)$p.value,
    levels = chisq.test(d$group, with_event, correct = FALSE)$p.value,
    rare = fisher.test(d$x > 1.65, with_event)$p.value
  )
)
