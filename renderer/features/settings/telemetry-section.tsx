import { useQuery } from '@tanstack/react-query';
import type { TelemetrySettings } from '#shared/settings/telemetry-settings.ts';
import { trpc } from '../../api/client.ts';
import { CopyButton } from '../../ui/copy-button.tsx';
import { Field } from '../../ui/field.tsx';
import { Input } from '../../ui/input.tsx';
import { LoadFailure } from '../../ui/load-failure.tsx';
import { SafeText } from '../../ui/safe-text.tsx';
import { Section } from '../../ui/section.tsx';
import { Switch } from '../../ui/toggles.tsx';
import { SectionForm } from './section-form.tsx';
import { Deliveries } from './telemetry-deliveries.tsx';
import { HeaderRows } from './telemetry-headers.tsx';
import { Prometheus } from './telemetry-prometheus.tsx';

const STATUS_EVERY_MS = 1000;

function tidy(typed: TelemetrySettings): TelemetrySettings {
  return {
    ...typed,
    otlpEndpoint: typed.otlpEndpoint?.trim() || null,
    headers: typed.headers.filter(({ name, value }) => `${name}${value}`.trim() !== ''),
  };
}

export function TelemetrySection() {
  const status = useQuery(
    trpc.telemetry.status.queryOptions(undefined, { staleTime: 0, refetchInterval: STATUS_EVERY_MS }),
  );
  if (!status.data) return <LoadFailure query={status} />;
  const { deliveries, logFile } = status.data;
  return (
    <>
      <div>
        <SectionForm section="telemetry" tidy={tidy}>
          {({ value, edit, problems }) => (
            <>
              <Field
                label="OpenTelemetry collector"
                hint="Traces, metrics and logs go there over OTLP/HTTP. Leave it empty to send nothing."
                error={problems.find(({ path }) => path[0] === 'otlpEndpoint')?.message}
              >
                <Input
                  mono
                  placeholder="http://localhost:4318"
                  value={value.otlpEndpoint ?? ''}
                  onChange={({ target }) => edit({ ...value, otlpEndpoint: target.value || null })}
                />
              </Field>
              <HeaderRows
                headers={value.headers}
                problem={problems.find(({ path }) => path[0] === 'headers')?.message}
                onChange={(headers) => edit({ ...value, headers })}
              />
              <Switch
                label="Include arguments and results"
                hint="As the audit log has them: masked and redacted, but with whatever else your agents read and wrote."
                checked={value.includeContent}
                onChange={(includeContent) => edit({ ...value, includeContent })}
              />
            </>
          )}
        </SectionForm>
      </div>
      {deliveries.length > 0 && <Deliveries deliveries={deliveries} />}
      <Prometheus {...status.data} />
      <Section title="Application log">
        <div className="flex items-center gap-3 rounded-lg border bg-sunken py-1.5 pr-1.5 pl-3">
          <SafeText text={logFile} className="min-w-0 flex-1 font-mono text-xs wrap-anywhere" />
          <CopyButton text={logFile} label="Copy the path" />
        </div>
        <p className="mt-1.5 text-xs text-faint">
          Starts, stops, servers’ states and failures, as JSON Lines. It is always written, and rotates.
        </p>
      </Section>
    </>
  );
}
