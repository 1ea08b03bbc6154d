/* yhcontrol show steps. */
#include "cli/view/steps.h"

#include "cli/control/control.h"
#include "cli/queue/step_columns.h"
#include "cli/table/record.h"

int control_show_steps(const struct control_settings *settings, const char *argument,
		       struct error *error)
{
	AUTO_JOB_FILTER struct job_filter filter = {.hide = !settings->all};
	AUTO_STEP_CHOICE struct step_choice choice = {0};
	AUTO_CONTACT struct contact contact = {0};
	AUTO_STEP_VIEW struct step_view view = {0};
	int result = argument ? step_choice_add(&choice, argument, error) : 0;

	if (result == 0)
		result = contact_open(&contact, error);
	if (result == 0 && (result = step_view_fetch(&view, &contact, &filter, &choice, error)) < 0)
		error_prefix(error, "slurm_get_job_steps error");
	if (result < 0)
		return result;
	if (argument && !view.count)
		return control_fail_not_found(settings, "Job step", argument, error);
	if (settings->json)
		print_all_as_json(&step_columns, ROWS(view.rows, view.count), stdout);
	else if (!view.count)
		puts("No job steps in the system");
	else
		print_records(&step_record_columns, ROWS(view.rows, view.count), settings->one_line,
			      stdout);
	return 0;
}
