yh_library(wire
  SOURCES *.c rpc/*.c
  PROTOS proto/admin.proto proto/advice.proto proto/bcast.proto proto/binding.proto
         proto/cluster.proto proto/control.proto proto/credential.proto proto/diagnosis.proto
         proto/ending.proto proto/file_system.proto
         proto/history.proto proto/job.proto proto/manage.proto
         proto/order.proto proto/registry.proto proto/scheduling.proto proto/script.proto
         proto/shape.proto proto/step.proto proto/tree.proto proto/trigger.proto proto/tuning.proto
         proto/usage.proto proto/view.proto proto/vitals.proto
  USES base ${PROTOBUF_C_LIBRARY} ${SODIUM_LIBRARY} ${MUNGE_LIBRARY})
