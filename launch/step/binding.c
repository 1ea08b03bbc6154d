/* An explicit rule goes before one that other options imply, and that before the site's. */
#include "launch/step/binding.h"

#include "wire/step_shape.h"

static binding_rule *copy_rule(binding_rule *copy, const binding_rule *rule)
{
	*copy = *rule;
	copy->base = ((binding_rule)YH__BINDING__RULE__INIT).base;
	return copy;
}

static binding_kind implied_for_cpus(const struct binding_options *given, struct step_shape shape)
{
	if (given->hint == HINT_COMPUTE_BOUND || given->hint == HINT_MEMORY_BOUND ||
	    shape.tasks_per_core)
		return BIND(CORES);
	if (shape.tasks_per_socket)
		return BIND(SOCKETS);
	if (given->hint || shape.threads_per_core || given->over_sockets || given->over_cores)
		return BIND(THREADS);
	return BIND(UNSET);
}

static void imply_for_gpus(binding_rule *rule, const Yh__Demand *demand)
{
	if (rule->kind || !(demand->gpus_per_task || demand->ntasks_per_gpu))
		return;
	rule->kind = demand->gpus_per_task ? BIND(PER_TASK) : BIND(SINGLE);
	rule->count = demand->gpus_per_task ?: demand->ntasks_per_gpu;
}

static void apply_configuration(Yh__Binding *message, const struct conf_binding *site)
{
	binding_rule rule = {0};

	binding_parse(BINDING_CPUS, site->kind ?: "", &rule, NULL);
	message->otherwise = rule.kind;
	message->automatic = site->kind ? site->kind_is_fallback : site->automatic;
	message->unconfined = site->unconfined;
	message->cpus->verbose |= site->verbose;
}

Yh__Binding *step_binding_settle(struct step_binding *binding, const struct launch_options *options,
				 const Yh__Granted *granted)
{
	struct step_shape shape = step_shape_inherit(&options->demand, granted->job);
	const struct binding_options *given = &options->binding;
	Yh__Binding *message = &binding->message;

	yh__binding__init(message);
	message->cpus = copy_rule(&binding->cpus, &given->cpus);
	message->memory = copy_rule(&binding->memory, &given->memory);
	message->gpus = copy_rule(&binding->gpus, &given->gpus);
	message->over_sockets = given->over_sockets;
	message->over_cores = given->over_cores;
	message->threads_per_core = shape.threads_per_core;
	message->tasks_per_core = shape.tasks_per_core;
	message->tasks_per_socket = shape.tasks_per_socket;
	message->has_parts_cpus = message->parts_cpus =
		(options->demand.cpus_per_gpu || granted->job->cpus_per_gpu) &&
		!granted->step->has_cpus_per_task;
	message->cpus->kind = given->cpus.kind ?: implied_for_cpus(given, shape);
	if (given->memory.prefers && !given->memory.kind)
		message->memory->kind = BIND(LOCAL);
	imply_for_gpus(message->gpus, &options->demand);
	apply_configuration(message, &options->conf->binding);
	return message;
}

Yh__Binding *step_binding_for_script(struct step_binding *binding,
				     const struct launch_options *options)
{
	Yh__Binding *message = &binding->message;

	yh__binding__init(message);
	message->cpus = message->memory = message->gpus =
		copy_rule(&binding->cpus, &(binding_rule){0});
	message->unconfined = options->conf->binding.unconfined;
	return message;
}
