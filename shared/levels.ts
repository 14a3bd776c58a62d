export const LEVELS = ['L0', 'L1', 'L2', 'L3', 'L4', 'L5'] as const;
export type Level = (typeof LEVELS)[number];

export const EFFECTS = ['read', 'write', 'admin', 'destroy', 'execute'] as const;

export const LEVEL_NAMES: Record<Level, string> = {
  L0: 'Sealed',
  L1: 'Safe',
  L2: 'Low',
  L3: 'Moderate',
  L4: 'High',
  L5: 'Critical',
};

export interface Reason {
  /** The least level that this fact forces. */
  level: Level;
  text: string;
  /** What would take the fact away. */
  remedy?: string;
  /** Set for a floor, and for a person's correction that lowered the risk. The chip marks both. */
  mark?: 'floor' | 'corrected';
}

/** All that a risk chip shows. */
export interface Risk {
  inherent: Level;
  effective: Level;
  reasons: Reason[];
  /** The approval mode. Only `auto` need be given, since it changes what the chip says. */
  approval?: string | undefined;
}

export function riskIn({ inherent, effective, reasons, approval }: Risk): Risk {
  return { inherent, effective, reasons, ...(approval === 'auto' && { approval }) };
}

export function isAbove(level: Level, other: Level): boolean {
  return LEVELS.indexOf(level) > LEVELS.indexOf(other);
}

export function highest(levels: Level[]): Level {
  return levels.reduce((top, level) => (isAbove(level, top) ? level : top), 'L0');
}

/** Approval earns one band, but never L0: that level means the tool can reach nothing. */
export function oneBandLower(level: Level): Level {
  return isAbove(level, 'L1') ? (LEVELS[LEVELS.indexOf(level) - 1] ?? level) : level;
}

/** `L4 High, L3 with approval` or `L4 High, L3 in auto mode` where that lowers the level, otherwise `L3 Moderate`. */
export function describeRisk({ inherent, effective, approval }: Omit<Risk, 'reasons'>): string {
  const level = `${inherent} ${LEVEL_NAMES[inherent]}`;
  if (inherent === effective) return level;
  return `${level}, ${effective} ${approval === 'auto' ? 'in auto mode' : 'with approval'}`;
}
