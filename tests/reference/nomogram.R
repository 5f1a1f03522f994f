# rms's nomogram, with each numeric axis over the whole range of the data.
suppressMessages(library(rms))
set.seed(1)
n <- 150
d <- data.frame(age = round(runif(n, 30, 80)), hdl = round(rnorm(n, 50, 10)), site = sample(c("a", "b", "c"), n, TRUE))
d$y <- rbinom(n, 1, plogis(0.05 * (d$age - 55) - 0.05 * (d$hdl - 50) + (d$site == "b")))
assign("ranges", datadist(d), globalenv())
options(datadist = "ranges")
along <- function(x) seq(min(x), max(x), length.out = 5)
risks <- c(0.2, 0.5, 0.8)
drawn <- nomogram(lrm(y ~ age + hdl + site, d, eps = 1e-10), age = along(d$age), hdl = along(d$hdl),
                  fun = plogis, fun.at = risks, funlabel = "risk")
axis <- function(name) list(values = drawn[[name]][[1]], points = unname(drawn[[name]]$points))
list(data = d, axes = sapply(c("age", "hdl", "site"), axis, simplify = FALSE), totals = drawn$risk$x, risks = risks)
