// The options that several commands take, and what they mean to queries and reports.
#pragma once

#include "command/command.h"
#include "query/query.h"
#include "report/report.h"

extern const struct option budget_option;
extern const struct option depth_option;
extern const struct option format_option;
extern const struct option json_option;
extern const struct option output_option; // The command line redirects the output itself.
extern const struct option source_option;
extern const struct option threshold_option;

/// Which samples count.
extern const struct option_group selection_options;
/// Those of them that also choose signposts.
extern const struct option_group scope_options;
/// How stacks are rewritten.
extern const struct option_group rewrite_options;
/// The form of any report.
extern const struct option_group output_options;
/// How much of a report on stacks is shown.
extern const struct option_group cut_options;

/// `show_system` is the command's default.
struct query options_query(struct request *request, bool show_system);
/// By default a report has a threshold of 1%, and no depth or budget.
struct report_options options_report(struct request *request, const struct host *host);
