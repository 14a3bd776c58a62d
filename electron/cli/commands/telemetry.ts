import type { Command } from 'commander';
import {
  headerSchema,
  telemetrySchema,
  type TelemetrySettings,
} from '#shared/settings/telemetry-settings.ts';
import type { Delivery, TelemetryStatus } from '#shared/telemetry-views.ts';
import type { ControlClient } from '../../api/control/terminal-client.ts';
import { UserError } from '../../base/user-error.ts';
import { parsedBy } from '../common/option-values.ts';
import { fail, table, type Output } from '../common/output.ts';
import { awaitingApproval, withControl } from '../common/with-control.ts';

export function addTelemetryCommands(program: Command, output: Output): void {
  const telemetry = program
    .command('telemetry')
    .description('export traces, metrics and logs, which is off until set up');

  async function show(control: ControlClient): Promise<void> {
    const { telemetry: settings } = await control.settings.get.query();
    const status = await control.telemetry.status.query();
    output.print({ ...settings, ...status }, describe(settings, status));
  }
  const change = (request: (control: ControlClient) => Promise<unknown>) =>
    withControl(async (control) => {
      await awaitingApproval(control, () => request(control));
      await show(control);
    });
  const save = (value: object) =>
    change((control) => control.settings.set.mutate({ section: 'telemetry', value }));

  telemetry
    .command('status', { isDefault: true })
    .description('show what is set up, and the status of the export')
    .action(() => withControl(show));

  telemetry
    .command('set')
    .description('export to an OTLP/HTTP collector, in place of any earlier one')
    .argument('<url>', 'such as http://localhost:4318', parsedBy(telemetrySchema.shape.otlpEndpoint))
    .option(
      '--header <header>',
      "a header that names a secret, such as 'Authorization: Bearer ${OTLP_KEY}'; repeatable",
      (text, earlier?: string[]) => [...(earlier ?? []), text],
    )
    .option('--include-content', 'also export arguments and results, as the audit log has them')
    .action((otlpEndpoint: string, options: { header?: string[]; includeContent?: boolean }) =>
      save({ otlpEndpoint, headers: options.header?.map(headerOf), includeContent: options.includeContent }),
    );

  telemetry
    .command('off')
    .description('stop exporting to the collector')
    .action(() => save({}));

  telemetry
    .command('test')
    .description('send the collector a span, the metrics and a log record')
    .action(async () => {
      const result = await withControl((control) => control.telemetry.sendTest.mutate());
      const lines = result.deliveries.map(
        ({ signal, problem }) => `${signal.padEnd(8)} ${problem ?? 'taken'}`,
      );
      output.print(result, [...lines, `The trace's id is ${result.traceId}.`]);
      if (result.deliveries.some(({ problem }) => problem !== null))
        fail('The collector did not take it all.');
    });

  const prometheus = telemetry.command('prometheus').description('serve /metrics behind a token');
  prometheus
    .command('token')
    .description('open /metrics with a new token, which is printed once')
    .action(async () => {
      const made = await withControl((control) =>
        awaitingApproval(control, () => control.telemetry.makeMetricsToken.mutate()),
      );
      output.print(made, made.token);
      output.aside(['Give it to Prometheus as a bearer token. It cannot be shown again.']);
    });
  prometheus
    .command('off')
    .description('close /metrics')
    .action(() => change((control) => control.telemetry.removeMetricsToken.mutate()));
}

/** Not an option's parser, whose error would print a key that was typed by mistake. */
function headerOf(text: string): TelemetrySettings['headers'][number] {
  const [, name = text, value = ''] = /^([^:=]*)[:=](.*)$/s.exec(text) ?? [];
  const { data, error } = headerSchema.safeParse({ name, value });
  if (data) return data;
  throw new UserError(
    `${error.issues[0]?.message}. Store the key with "gatehouse secret set", and put the header in single quotes.`,
  );
}

function describe(settings: TelemetrySettings, status: TelemetryStatus): string[] {
  const { otlpEndpoint, headers, includeContent } = settings;
  const { deliveries, prometheus, metricsUrl, logFile } = status;
  const whenRunning = ', while Gatehouse runs';
  const lines = [
    `Collector   ${otlpEndpoint === null ? 'off' : otlpEndpoint + (metricsUrl === null ? whenRunning : '')}`,
    ...headers.map(({ name, value }) => `Header      ${name}: ${value}`),
    ...(otlpEndpoint === null ? [] : [`Content     ${includeContent ? 'exported' : 'left out'}`]),
    `Prometheus  ${prometheus ? (metricsUrl ?? `/metrics${whenRunning}`) : 'off'}`,
    `Log         ${logFile}`,
  ];
  if (deliveries.length === 0) return lines;
  return [...lines, '', ...table(['SIGNAL', 'SENT', 'DROPPED', 'STATE'], deliveries.map(rowOf), '')];
}

function rowOf({ signal, sent, dropped, lastSentAt, problem }: Delivery): string[] {
  return [
    signal,
    String(sent),
    String(dropped),
    problem ?? (lastSentAt === null ? 'nothing yet' : 'working'),
  ];
}
