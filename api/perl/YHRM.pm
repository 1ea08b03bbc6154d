package YHRM;

use strict;
use warnings;
use XSLoader;

XSLoader::load('YHRM');

1;

__END__

=head1 NAME

YHRM - submit, query and manage the jobs of a yhrm cluster

=head1 SYNOPSIS

  use YHRM;

  my $id = YHRM::submit("#!/bin/sh\nyhrun hostname\n", '--nodes=2');
  my ($job) = YHRM::jobs($id);
  print "$job->{JobState}\n";
  exit YHRM::wait($id);

=head1 FUNCTIONS

Each blocks, and dies with the cause if it fails. JOBS is a list such as C<7,8_[1-3]>.

=over

=item submit(SCRIPT, OPTION...)

Submits a script's text with options of C<yhbatch>, and returns the job's id.

=item update(JOBS, SETTING...)

With settings of C<yhcontrol update>, such as C<TimeLimit=30>.

=item hold(JOBS), release(JOBS), cancel(JOBS)

As the commands do.

=item wait(JOBS)

Returns the highest exit code, once all have ended.

=item jobs([JOBS]), nodes([HOSTLIST]), partitions([NAME])

Return a hash reference for each, with the keys of C<yhcontrol show>. What is absent is undef.

=item expand(HOSTLIST), fold(NAME...)

Between C<cn[1-3]> and a list of names.

=back

=cut
