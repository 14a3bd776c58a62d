// Runs the built command line once for each message. Loading it costs far more than most commands do.
const { runCli } = await import(process.argv[2]);

for (const stream of [process.stdout, process.stderr]) stream.setMaxListeners(0);

process.on('message', ({ home, args, endMark }) => {
  process.env.GATEHOUSE_HOME = home;
  // A command is over when a process of its own would exit, so one that leaves a handle open still hangs.
  process.channel.unref();
  process.once('beforeExit', () => {
    process.channel.ref();
    for (const stream of [process.stdout, process.stderr])
      stream.write(`${endMark}${process.exitCode ?? 0}\n`);
    process.exitCode = undefined;
  });
  void runCli(args);
});
