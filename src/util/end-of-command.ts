const cleanUps: (() => Promise<void>)[] = [];

/** Registers work that must happen however the command ends. It is for requests, which an `exit` handler cannot wait for. */
export function atEndOfCommand(cleanUp: () => Promise<void>): void {
  cleanUps.push(cleanUp);
}

export async function cleanUpAfterCommand(): Promise<void> {
  await Promise.all(cleanUps.splice(0).map((cleanUp) => cleanUp()));
}
