<assembly name="C:\shop\Shop.dll" run-date="2024-03-01" run-time="10:00:00" time="0.1" total="1" passed="0" failed="0" skipped="1">
  <class name="Shop.CartTests">
    <test name="Shop.CartTests.Ships" type="Shop.CartTests" method="Ships" result="Skip"><reason><message>no carrier</message></reason></test>
  </class>
</assembly>
