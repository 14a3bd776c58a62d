import type { MenuItemConstructorOptions } from 'electron';
import type { TrayStatus } from '../../base/presenter.ts';
import { describeWaiting } from './waiting-notices.ts';

export interface TrayState {
  waiting: number;
  /** Undefined until the host has started. */
  status?: TrayStatus;
}

export function describeTray({ waiting, status }: TrayState): string {
  if (status?.isTeamPaused === true) return 'The team is paused: every call is refused';
  return status?.paused === true ? 'Paused: every call is refused' : describeWaiting(waiting);
}

export function trayMenuOf(
  state: TrayState,
  { open, quit }: Record<'open' | 'quit', () => void>,
): MenuItemConstructorOptions[] {
  return [
    { label: describeTray(state), enabled: state.waiting > 0, click: open },
    { type: 'separator' },
    ...(state.status ? switchesOf(state.status) : []),
    { label: 'Open Gatehouse', click: open },
    { label: 'Quit Gatehouse', click: quit },
  ];
}

function switchesOf(status: TrayStatus): MenuItemConstructorOptions[] {
  const { paused, exposed } = status;
  return [
    { label: paused ? 'Let calls run again' : 'Pause every call', click: () => status.setPaused(!paused) },
    {
      label: 'Reset for a new conversation',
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
