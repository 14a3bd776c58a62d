/**
 * Whether a request was addressed to this host, by a program or by the host's own page. The match is exact, port
 * included: any page in the browser can reach loopback, and so can a name that an attacker points there.
 */
export function isFromOwnOrigin(
  { host, origin }: { host?: string | undefined; origin?: string | undefined },
  port: number,
): boolean {
  const hosts = [`127.0.0.1:${port}`, `localhost:${port}`];
  const named = host?.toLowerCase() ?? '';
  return hosts.includes(named) && (origin === undefined || hosts.some((own) => origin === `http://${own}`));
}
