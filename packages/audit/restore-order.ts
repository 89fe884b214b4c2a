/** The file in the journal's folder by which `audit restore` tells the journal to accept a database that is behind. */
export const RESTORE_FILE = "restore.json";

export interface RestoreOrder {
  id: string;
  at: string;
  reason?: string;
}
