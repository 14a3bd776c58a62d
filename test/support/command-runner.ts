// Runs the built command line once for each message. Loading it costs far more than most commands do.
const { runCli } = await import(process.argv[2]);

/** As Node itself reports a top-level await that never settles. */
const NEVER_FINISHED = 13;

for (const stream of [process.stdout, process.stderr]) stream.setMaxListeners(0);

process.on('message', ({ home, args, endMark }) => {
  process.env.GATEHOUSE_HOME = home;
  // A command is over when a process of its own would exit, so one that leaves a handle open still hangs.
  process.channel.unref();
  let status = NEVER_FINISHED;
  process.once('beforeExit', () => {
    process.channel.ref();
    for (const stream of [process.stdout, process.stderr])
      stream.write(`${endMark}${process.exitCode ?? status}\n`);
    process.exitCode = undefined;
  });
  void runCli(args).then(() => (status = 0));
});
