<define name="Review and publish" xmlns:json="urn:json">
  <concurrence>
    <thumbnail/>
    <large/>
  </concurrence>
  <user_editor json:ask='{"approved": "boolean", "note": "string?"}' timeout="7d"/>
  <terminate unless="${approved}"/>
  <publish/>
</define>
