import { absolutePath, loadConfig, NO_SUCH_FILE, type LoadedConfig } from './config-file.ts';
import { projectLocations, userLocations, type Machine } from './locations.ts';

/** Every client config there is, for the user and one project. It only reads, and a broken file stops no other. */
export async function discoverConfigs(
  machine: Machine,
  projectDir: string | undefined,
): Promise<LoadedConfig[]> {
  const locations = [
    ...(await userLocations(machine)),
    ...(projectDir === undefined ? [] : projectLocations(absolutePath(projectDir, machine))),
  ];
  // In the home folder, a project's places are the user's own.
  const paths = [...new Set(locations.map(({ path }) => path))];
  const configs = await Promise.all(paths.map((path) => loadConfig({ path }, machine)));
  return configs.filter(({ problems }) => problems[0] !== NO_SUCH_FILE);
}
