-- With JobSubmitPlugins=lua, the controller puts each job before this file. See job_submit.lua(5yhrm).
local SHORT = 30 -- minutes

function slurm_job_submit(job_desc, part_list, submit_uid)
  if job_desc.time_limit == slurm.NO_VAL then
    slurm.log_user("say how long it may run, as in --time=1:00:00")
    return slurm.ESLURM_MISSING_TIME_LIMIT
  end
  if job_desc.partition == nil and job_desc.time_limit <= SHORT and part_list.debug then
    job_desc.partition = "debug"
    slurm.log_user("a job of %u minutes goes to debug", job_desc.time_limit)
  end
  return slurm.SUCCESS
end

function slurm_job_modify(job_desc, job_rec, part_list, modify_uid)
  return slurm.SUCCESS
end
