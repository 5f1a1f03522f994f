"""The TRIPOD+AI checklist in our own words: where the report answers each item, and what is left to the authors."""

import pandas as pd

from diabcore.views.sheet import Sheet

_NOTE = (
    "Item numbers are those of Collins et al., BMJ 2024;385:e078378; the wording is ours. Items 12f, 12g, 20c and 24 "
    "concern the evaluation of an existing model on new data, which this report does not hold."
)


def checklist_sheet(has_subgroups: bool, has_clusters: bool) -> Sheet:
    subgroups = "Appendix: Performance in subgroups" if has_subgroups else ""
    clusters = "Appendix: Validation by period or centre" if has_clusters else ""
    unless_clusters = "" if has_clusters else "That it was not examined"
    rows = [
        ("1. Title", "", "One with the population, outcome and kind of study"),
        ("2. Abstract", "Summary", "The journal's structured form"),
        ("3a. Background", "", "The clinical need, and the models that exist"),
        ("3b. Intended use", "", "For whom, by whom, and at what point in care"),
        ("3c. Inequalities", "", "Those known between groups of patients"),
        ("4. Aims", "", "What the study set out to do"),
        ("5a. Source of the data", "Methods", "Why these data, and whom they represent"),
        ("5b. Dates", "", "Of recruitment, and of the end of follow-up"),
        ("6a. Setting", "", "The level of care, and the centres"),
        ("6b. Eligibility", "Methods; Patients", "Criteria applied before the file was made"),
        ("6c. Treatments", "", "Those given, and how the analysis treats them"),
        ("7. Preparing the data", "Appendix: Further methods", "Cleaning done before the file was made"),
        ("8a. Outcome and horizon", "Methods", "Why chosen, and how assessed in each group"),
        ("8b, 8c. Assessing the outcome", "", "Who judged it, and whether blind to the predictors"),
        ("9a. Candidate predictors", "Methods; Appendix: Exclusions and missing values", "Why these were collected"),
        ("9b, 9c. Measuring predictors", "", "How, when, by whom, and whether blind to the outcome"),
        ("10. Sample size", "Appendix: Sample size", "How the size came about"),
        ("11. Missing data", "Methods; Appendix: Exclusions and missing values", "Why values are missing"),
        ("12a. Use of the data", "Methods", ""),
        ("12b. Form of the predictors", "Methods; The model", ""),
        ("12c. Building and validating", "Methods; Appendix: Further methods", "Why this kind of model"),
        ("12d, 23b. Between centres", clusters, unless_clusters),
        ("12e. Measures of performance", "Validation; Appendix: Other models", ""),
        ("13. Class imbalance", "Outcomes were balanced only where Methods says so", "The reason, if they were"),
        ("14. Fairness", subgroups, "Which groups matter, and what was done for them"),
        ("15. Output and thresholds", "The model; Validation", "The clinical grounds for any threshold"),
        ("16. Differences in test data", "Methods", "Any difference in setting or definitions"),
        ("17. Ethics", "", "The committee, and consent or its waiver"),
        ("18a to 18e. Openness", "", "Funding, interests, protocol, registration, data sharing"),
        ("18f. Code", "Appendix: Further methods", "Where the study file can be had"),
        ("19. Patients and the public", "", "Their part in the study, if any"),
        ("20a. Flow and follow-up", "Patients; Appendix: Outcomes and follow-up", ""),
        ("20b. Characteristics", "Patients", "Key dates, treatments, and differences between groups"),
        ("21. Numbers analysed", "Patients", ""),
        ("22. The full model", "The model; Nomogram", "Where the model file can be had, and on what terms"),
        ("23a. Performance", "; ".join(filter(None, ["Validation", subgroups])), "" if subgroups else "Key subgroups"),
        ("25. Interpretation", "", "Beside earlier work, and for fairness"),
        ("26. Limitations", "Summary", "Those of the data and the design"),
        ("27a. Poor or absent inputs", "Methods", "What a user should do about them"),
        ("27b. Users", "", "What they must enter, and the skill it takes"),
        ("27c. Next steps", "", "Validation elsewhere, and the effect on care"),
    ]
    frame = pd.DataFrame(rows, columns=["Item", "In this report", "For the authors to supply"])
    return Sheet("TRIPOD+AI checklist", frame, note=_NOTE)
