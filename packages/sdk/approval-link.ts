/** Where a person answers an approval, in the console of the gateway at `url`. */
export function approvalLink(url: string, id: string): string {
  return `${url.replace(/\/$/, "")}/#/approvals/${id}`;
}
