import type { SecretView } from './tool-views.ts';

export function usersOfSecret({
  usedBy,
  usedByServers,
  usedByTelemetry,
  usedBySharedStore,
}: SecretView): string[] {
  return [
    ...usedBy,
    ...usedByServers.map((server) => `the server ${server}`),
    ...(usedByTelemetry ? ['the export of telemetry'] : []),
    ...(usedBySharedStore ? ['the shared store'] : []),
  ];
}
