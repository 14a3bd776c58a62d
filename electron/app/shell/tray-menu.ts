import type { MenuItemConstructorOptions } from 'electron';
import type { Standing } from '../../base/presenter.ts';
import { describeWaiting } from './waiting-notices.ts';

export interface TrayState {
  waiting: number;
  /** Undefined until the host has started. */
  standing?: Standing;
}

export function describeTray({ waiting, standing }: TrayState): string {
  return standing?.paused === true ? 'Paused: every call is refused' : describeWaiting(waiting);
}

export function trayMenuOf(
  state: TrayState,
  { open, quit }: Record<'open' | 'quit', () => void>,
): MenuItemConstructorOptions[] {
  return [
    { label: describeTray(state), enabled: state.waiting > 0, click: open },
    { type: 'separator' },
    ...(state.standing ? switchesOf(state.standing) : []),
    { label: 'Open Gatehouse', click: open },
    { label: 'Quit Gatehouse', click: quit },
  ];
}

function switchesOf(standing: Standing): MenuItemConstructorOptions[] {
  const { paused, exposed } = standing;
  return [
    { label: paused ? 'Let calls run again' : 'Pause every call', click: () => standing.setPaused(!paused) },
    {
      label: 'I started a new conversation with',
      visible: exposed.length > 0,
      // A single ampersand would mark a shortcut letter.
      submenu: exposed.map((agent) => ({
        label: agent.name.replaceAll('&', '&&'),
        click: () => agent.clear(),
      })),
    },
    { type: 'separator' },
  ];
}
