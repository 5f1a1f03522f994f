# Freezes R's answers as the JSON fixtures beside this script. From the project's root:
#   Rscript tests/reference/make_answers.R [PART ...]
# Each other .R file here is a part, and evaluates to the list that is saved under its name.
folder <- "tests/reference"
parts <- commandArgs(TRUE)
if (!length(parts)) parts <- setdiff(sub("\\.R$", "", list.files(folder, "\\.R$")), "make_answers")
for (part in parts) {
  answers <- source(file.path(folder, paste0(part, ".R")), local = new.env())$value
  jsonlite::write_json(answers, file.path(folder, paste0(part, ".json")),
                       auto_unbox = TRUE, digits = I(12), dataframe = "columns", na = "null")
}
