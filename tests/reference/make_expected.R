# Analyse the seeded tables with R, and store the results that the tests compare with.
#
#   micromamba create -n r -c conda-forge r-base r-ca r-factominer r-vegan r-ade4 r-jsonlite
#   cd tests/reference && micromamba run -n r Rscript make_expected.R

suppressMessages({library(ca); library(FactoMineR); library(vegan); library(jsonlite)})
read <- function(name) read.csv(name, row.names = 1, stringsAsFactors = TRUE)
counts <- read("table.csv"); sites <- read("environment.csv"); survey <- read("survey.csv")
three <- function(x) unname(as.matrix(x)[, 1:min(3, ncol(x)), drop = FALSE])
cloud <- function(x) list(principal = three(x$coord), cos2 = three(x$cos2))
active <- function(x) c(cloud(x), list(contribution = three(x$contrib) / 100))
out <- list()

test <- suppressWarnings(chisq.test(counts))
out$independence <- list(chi2 = unname(test$statistic), p_value = test$p.value, expected = unname(test$expected),
                         pearson_residuals = unname(test$residuals), adjusted_residuals = unname(test$stdres))

fit <- CA(counts, row.sup = 17:18, col.sup = 9, graph = FALSE)
out$ca <- list(eigenvalues = unname(fit$eig[, 1]), rows = active(fit$row), columns = active(fit$col),
               supplementary_rows = cloud(fit$row.sup), supplementary_columns = cloud(fit$col.sup))

fit <- ca::ca(counts, subsetcol = c(1, 3, 4, 8))
out$subset <- list(eigenvalues = fit$sv^2, rows = list(standard = three(fit$rowcoord), distance = fit$rowdist),
                   columns = list(standard = three(fit$colcoord), distance = fit$coldist))

pdf(NULL)
fit <- ca::ca(counts)
for (map in c("symmetric", "rowprincipal", "colprincipal", "symbiplot", "rowgab", "colgab", "rowgreen", "colgreen"))
  out$maps[[map]] <- lapply(plot(fit, map = map), three)

fit <- PCA(counts, row.w = 1:18, col.w = 9:1, graph = FALSE, ncp = 9)
out$pca <- list(eigenvalues = unname(fit$eig[, 1]), rows = active(fit$ind), columns = active(fit$var))

# Levels are prefixed so that FactoMineR keeps them in the order of their variables.
answers <- survey
for (name in c("A", "B", "C", "D", "E", "S")) levels(answers[[name]]) <- paste0(name, levels(answers[[name]]))
fit <- MCA(answers[1:7], ncp = 12, quali.sup = 6, quanti.sup = 7, ind.sup = 111:120, row.w = survey$w[1:110], graph = FALSE)
out$mca <- list(eigenvalues = unname(fit$eig[, 1]), rows = active(fit$ind),
                columns = c(active(fit$var), list(v_test = three(fit$var$v.test))),
                supplementary_rows = cloud(fit$ind.sup),
                supplementary_columns = c(cloud(fit$quali.sup), list(v_test = three(fit$quali.sup$v.test))),
                eta2 = three(rbind(fit$var$eta2, fit$quali.sup$eta2)),
                numeric = list(correlation = three(fit$quanti.sup$coord)))

fit <- MCA(answers[1:5], excl = c(1, 14), graph = FALSE)
out$specific <- list(eigenvalues = unname(fit$eig[1:5, 1]), rows = list(principal = three(fit$ind$coord)),
                     columns = list(principal = three(fit$var$coord)))

for (name in c("Burt", "adjusted")) {
  fit <- mjca(answers[1:5], lambda = name, nd = NA)
  out[[name]] <- list(eigenvalues = fit$sv^2, total_inertia = fit$inertia.t, columns = list(principal = three(fit$colpcoord)))
}
fit <- mjca(answers[1:5], lambda = "JCA", nd = 2, maxit = 100000, epsilon = 1e-11)
out$jca <- list(eigenvalues = fit$sv[1:2]^2, total_inertia = fit$inertia.t,
                columns = list(standard = unname(fit$colcoord[, 1:2])))

fit <- FAMD(answers[c("A", "B", "C", "x", "y")], ncp = 8, ind.sup = 111:120, graph = FALSE)
# With supplementary individuals FactoMineR gives categories no cos2, so these come from the active lines alone.
alone <- FAMD(answers[1:110, c("A", "B", "C", "x", "y")], ncp = 9, graph = FALSE)
fit$quali.var$cos2 <- alone$quali.var$cos2
out$famd <- list(eigenvalues = unname(fit$eig[, 1]), rows = active(fit$ind), supplementary_rows = cloud(fit$ind.sup),
                 columns = c(active(fit$quali.var), list(v_test = three(fit$quali.var$v.test))),
                 numeric = list(correlation = three(fit$quanti.var$coord)), variables = list(r2 = three(fit$var$coord)))

fit <- cca(counts ~ wet + depth + soil + Condition(block), sites)
score <- function(what, scaling) three(scores(fit, display = what, scaling = scaling, choices = 1:3))
set.seed(1)
tested <- function(by) head(anova(fit, by = by, permutations = 9), -1)
out$cca <- list(eigenvalues = unname(fit$CCA$eig), unconstrained_eigenvalues = unname(fit$CA$eig),
                conditional_inertia = fit$pCCA$tot.chi, constrained_inertia = fit$CCA$tot.chi,
                rows = list(principal = score("lc", 1)), rows_wa = list(principal = score("wa", 1)),
                columns = list(principal = score("sp", 2)), biplot = score("bp", 2), centroids = score("cn", 2),
                variance_inflation = unname(vif.cca(fit)), pseudo_f = tested(NULL)$F)
out$cca_tests <- list(terms = tested("terms")$F, margin = tested("margin")$F,
                      adjusted_r2 = RsquareAdj(cca(counts ~ wet + depth + soil, sites), permutations = 20000)$adj.r.squared)

fit <- ade4::dudi.nsc(counts, scannf = FALSE, nf = 3)
out$nsca <- list(eigenvalues = fit$eig / 9, rows = list(principal = three(fit$li) / 3), columns = list(principal = three(fit$co) / 9))

fit <- decorana(counts, iweigh = 1)
out$dca <- list(eigenvalues = unname(fit$evals)[1:2], decorana_values = unname(fit$evals.decorana)[1:2],
                sites = unname(scores(fit, display = "sites")[, 1:2]), species = unname(scores(fit, display = "species")[, 1:2]))

fit <- cca(counts ~ wet * soil + wet:depth + depth, sites)
out$interaction <- list(eigenvalues = unname(fit$CCA$eig), rows = list(principal = score("lc", 1)))

fit <- MFA(answers[c("A", "B", "x", "y", "C", "D", "S")], group = c(2, 2, 2, 1), type = c("n", "s", "n", "n"),
           num.group.sup = 4, ncp = 3, graph = FALSE)
out$mfa <- list(eigenvalues = unname(fit$eig[1:3, 1]), rows = active(fit$ind), columns = list(principal = three(fit$quali.var$coord)),
                numeric = list(correlation = three(fit$quanti.var$cor)), rv = unname(fit$group$RV[1:4, 1:4]),
                groups = list(coordinates = three(rbind(fit$group$coord, fit$group$coord.sup))),
                partial_rows = three(fit$ind$coord.partiel))

fit <- envfit(cca(counts), sites, scaling = 1, permutations = 0)
out$fitted <- list(r2 = unname(c(fit$vectors$r, fit$factors$r)), centres = unname(fit$factors$centroids))

out$versions <- lapply(list(ca = "ca", FactoMineR = "FactoMineR", vegan = "vegan", ade4 = "ade4"), function(p) as.character(packageVersion(p)))
write_json(out, "expected.json", digits = I(12), auto_unbox = TRUE)
